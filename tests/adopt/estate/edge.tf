resource "rancher2_secret_v2" "webhook" {
  cluster_id = rancher2_cluster_sync.edge.id
  name       = "webhook"
  namespace  = "default"
  data       = { token = "webhook-hunter2" }
}

resource "rancher2_secret_v2" "ingress" {
  cluster_id = rancher2_cluster_sync.edge.id
  name       = "ingress"
  namespace  = "kube-system"
  type       = "kubernetes.io/tls"
  data       = { "tls.crt" = var.tls_certificate, "tls.key" = var.tls_key }
}

resource "rancher2_secret_v2" "pull" {
  cluster_id = rancher2_cluster_sync.edge.id
  name       = "pull"
  namespace  = "default"
  type       = "kubernetes.io/dockerconfigjson"
  data = {
    ".dockerconfigjson" = jsonencode({ auths = { "registry.example.test" = { username = "edge", password = "pull-hunter2" } } })
  }
}

resource "rancher2_config_map_v2" "site" {
  cluster_id = rancher2_cluster_sync.edge.id
  name       = "site"
  namespace  = "default"
  labels     = { site = "warehouse" }
  data       = { release = terraform_data.release.output, "motd.txt" = "Welcome\nto the warehouse\n" }
}

resource "rancher2_storage_class_v2" "nfs" {
  cluster_id             = rancher2_cluster_sync.edge.id
  name                   = "nfs"
  k8s_provisioner        = "nfs.csi.k8s.io"
  reclaim_policy         = "Retain"
  allow_volume_expansion = true
  mount_options          = ["nfsvers=4.1"]
  parameters             = { server = "nfs.example.test", share = "/exports" }
}

resource "rancher2_app_v2" "hello" {
  cluster_id    = rancher2_cluster_sync.edge.id
  project_id    = rancher2_cluster_sync.edge.default_project_id
  name          = "hello"
  namespace     = "hello"
  repo_name     = "rancher-charts"
  chart_name    = "hello"
  chart_version = "1.1.0"
  values        = <<-YAML
    greeting: Good morning
    replicas: 3
  YAML
}
