resource "rancher2_secret_v2" "login" {
  cluster_id = "local"
  name       = "login"
  namespace  = rancher2_namespace.web.name
  type       = "kubernetes.io/basic-auth"
  data       = { username = "reader", password = "catalog-hunter2" }
}

resource "rancher2_catalog_v2" "charts" {
  cluster_id       = "local"
  name             = "charts"
  url              = "https://charts.example.test"
  secret_name      = rancher2_secret_v2.login.name
  secret_namespace = rancher2_secret_v2.login.namespace
}

resource "rancher2_app_v2" "nfs" {
  cluster_id    = "local"
  name          = "nfs"
  namespace     = rancher2_namespace.web.name
  repo_name     = rancher2_catalog_v2.charts.name
  chart_name    = "csi-driver-nfs"
  chart_version = "4.10.0"
  values = yamlencode({
    controller = { replicas = 2, affinity = null, extraArgs = ["--login", "args-hunter2"] }
    auth       = { password = " -pem-hunter2 \"$x\"\nsecond line\n" }
  })
}

resource "rancher2_app_v2" "monitoring" {
  cluster_id    = "local"
  name          = "rancher-monitoring"
  namespace     = "cattle-monitoring-system"
  repo_name     = "rancher-charts"
  chart_name    = "rancher-monitoring"
  chart_version = "107.1.0+up69.8.2"
}
