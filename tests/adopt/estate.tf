terraform {
  required_providers {
    rancher2 = {
      source  = "registry.terraform.io/hashicorp/rancher2"
      version = "13.1.4"
    }
  }
}

variable "url" { type = string }
variable "ca_certs" { type = string }
variable "token" { type = string }

provider "rancher2" {
  api_url   = var.url
  token_key = var.token
  ca_certs  = var.ca_certs
}

resource "rancher2_project" "web" {
  name        = "web"
  cluster_id  = "local"
  description = "The shop"
  labels      = { team = "web" }

  resource_quota {
    project_limit {
      limits_memory = "2Gi"
    }
    namespace_default_limit {
      limits_memory = "512Mi"
    }
  }
  container_resource_limit {
    limits_cpu = "500m"
  }
}

resource "rancher2_project" "awkward" {
  name       = "Ann's \"class\":: \\ été"
  cluster_id = "local"
}

resource "rancher2_namespace" "web" {
  name        = "web"
  project_id  = rancher2_project.web.id
  annotations = { "example.test/contact" = "web team" }

  resource_quota {
    limit {
      limits_memory = "1Gi"
    }
  }
  # Rancher copies the project's here, which Terraform would otherwise plan to remove.
  container_resource_limit {
    limits_cpu = "500m"
  }
}

resource "rancher2_namespace" "keyword" {
  name       = "import"
  project_id = rancher2_project.awkward.id
}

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

resource "rancher2_user" "ann" {
  name     = "Ann"
  username = "ann"
  password = "user-hunter2-long-enough"
}

resource "rancher2_global_role_binding" "ann" {
  name           = "ann-user"
  global_role_id = "user"
  user_id        = rancher2_user.ann.id
}

resource "rancher2_cluster_role_template_binding" "ann" {
  name             = "ann-member"
  cluster_id       = "local"
  role_template_id = "cluster-member"
  user_id          = rancher2_user.ann.id
}

resource "rancher2_project_role_template_binding" "team" {
  name               = "team-member"
  project_id         = rancher2_project.web.id
  role_template_id   = "project-member"
  group_principal_id = "github_team://42"
}
