resource "rancher2_cluster" "edge" {
  name        = "edge"
  description = "Imported from the warehouse"
  labels      = { site = "warehouse" }

  # Rancher adds this once the agent has connected.
  lifecycle {
    ignore_changes = [labels["provider.cattle.io"]]
  }
}

resource "rancher2_cluster_sync" "edge" {
  cluster_id = rancher2_cluster.edge.id
}

resource "rancher2_cluster_proxy_config_v2" "edge" {
  cluster_id = rancher2_cluster.edge.id
  enabled    = true

  # The provider neither writes nor reads these, and plans them for ever if they are empty.
  annotations = { "example.test/contact" = "platform" }
  labels      = { site = "warehouse" }
}

resource "rancher2_cluster_v2" "lab" {
  name               = "lab"
  kubernetes_version = "v1.33.4+k3s1"
  agent_env_vars {
    name  = "HTTPS_PROXY"
    value = "http://proxy.example.test:3128"
  }
}

resource "rancher2_secret_v2" "mirror" {
  cluster_id = "local"
  name       = "mirror-login"
  namespace  = "fleet-default"
  type       = "rke.cattle.io/auth-config"
  data       = { username = "puller", password = "mirror-hunter2" }
}

resource "rancher2_cluster_v2" "metal" {
  name                  = "metal"
  kubernetes_version    = "v1.33.4+rke2r1"
  enable_network_policy = true
  labels                = { site = "basement" }

  default_pod_security_admission_configuration_template_name = rancher2_pod_security_admission_configuration_template.baseline.name

  rke_config {
    machine_global_config = yamlencode({
      cni                   = "calico"
      disable               = ["rke2-ingress-nginx"]
      "etcd-expose-metrics" = true
      # Rancher adds this for the pod security template, and Terraform would otherwise plan to remove it.
      "kube-apiserver-arg" = ["admission-control-config-file=/etc/rancher/rke2/config/rancher-psact.yaml"]
    })
    chart_values        = yamlencode({ "rke2-calico" = { installation = { calicoNetwork = { mtu = 1400 } } } })
    additional_manifest = <<-YAML
      apiVersion: v1
      kind: Namespace
      metadata:
        name: ingress
    YAML

    machine_selector_config {
      config = yamlencode({ "protect-kernel-defaults" = true })
    }

    machine_selector_config {
      machine_label_selector {
        match_labels = { tier = "edge" }
        match_expressions {
          key      = "site"
          operator = "In"
          values   = ["north"]
        }
      }
      config = yamlencode({ selinux = true })
    }

    etcd {
      snapshot_schedule_cron = "0 */6 * * *"
      snapshot_retention     = 10
      s3_config {
        bucket                = "snapshots"
        endpoint              = "s3.example.test"
        folder                = "metal"
        cloud_credential_name = rancher2_cloud_credential.snapshots.id
      }
    }

    registries {
      mirrors {
        hostname  = "docker.io"
        endpoints = ["https://mirror.example.test"]
      }
      configs {
        hostname                = "mirror.example.test"
        auth_config_secret_name = rancher2_secret_v2.mirror.name
      }
    }

    upgrade_strategy {
      control_plane_concurrency = "1"
      worker_concurrency        = "20%"
      worker_drain_options {
        enabled               = true
        delete_empty_dir_data = true
        timeout               = 300
      }
    }
  }
}

resource "rancher2_machine_config_v2" "prod" {
  for_each      = { servers = "t3.large", workers = "m6i.xlarge" }
  generate_name = "prod-${each.key}"
  amazonec2_config {
    ami            = "ami-1"
    instance_type  = each.value
    region         = "eu-west-1"
    security_group = ["nodes"]
    subnet_id      = "subnet-1"
    vpc_id         = "vpc-1"
    zone           = "a"

    http_protocol_ipv6 = "disabled"
  }
}

resource "rancher2_cluster_v2" "prod" {
  name                         = "prod"
  kubernetes_version           = "v1.33.4+rke2r1"
  cloud_credential_secret_name = rancher2_cloud_credential.aws.id

  rke_config {
    machine_pools {
      name               = "servers"
      quantity           = 3
      control_plane_role = true
      etcd_role          = true
      machine_config {
        kind = rancher2_machine_config_v2.prod["servers"].kind
        name = rancher2_machine_config_v2.prod["servers"].name
      }
    }
    machine_pools {
      name                         = "workers"
      quantity                     = 2
      worker_role                  = true
      drain_before_delete          = true
      cloud_credential_secret_name = rancher2_cloud_credential.aws.id
      machine_labels               = { tier = "shop" }
      taints {
        key    = "dedicated"
        value  = "shop"
        effect = "NoSchedule"
      }
      machine_config {
        kind = rancher2_machine_config_v2.prod["workers"].kind
        name = rancher2_machine_config_v2.prod["workers"].name
      }
    }
  }
}
