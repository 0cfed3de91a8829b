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
variable "initial_password" { type = string }
variable "edition" { default = "first" }
variable "chart_version" { default = "4.10.0" }

provider "rancher2" {
  alias     = "bootstrap"
  api_url   = var.url
  ca_certs  = var.ca_certs
  bootstrap = true
}

resource "rancher2_bootstrap" "admin" {
  provider         = rancher2.bootstrap
  initial_password = var.initial_password
  password         = "chosen-by-terraform"
}

provider "rancher2" {
  api_url   = rancher2_bootstrap.admin.url
  token_key = rancher2_bootstrap.admin.token
  ca_certs  = var.ca_certs
}

resource "rancher2_project" "web" {
  name        = "web"
  cluster_id  = "local"
  description = var.edition

  resource_quota {
    project_limit {
      limits_memory = "2Gi"
    }
    namespace_default_limit {
      limits_memory = "512Mi"
    }
  }
}

resource "rancher2_namespace" "web" {
  name        = "web"
  project_id  = rancher2_project.web.id
  annotations = { edition = var.edition }

  resource_quota {
    limit {
      limits_memory = "1Gi"
    }
  }
}

resource "rancher2_secret_v2" "login" {
  cluster_id = "local"
  name       = "login"
  namespace  = rancher2_namespace.web.name
  type       = "kubernetes.io/basic-auth"
  data       = { username = "reader", password = var.edition }
}

resource "rancher2_catalog_v2" "charts" {
  cluster_id = "local"
  name       = "charts"
  url        = "https://charts.example.test"
}

resource "rancher2_app_v2" "nfs" {
  cluster_id    = "local"
  name          = "nfs"
  namespace     = rancher2_namespace.web.name
  repo_name     = rancher2_catalog_v2.charts.name
  chart_name    = "csi-driver-nfs"
  chart_version = var.chart_version
  values        = yamlencode({ controller = { replicas = 2 } })
}

resource "rancher2_app_v2" "monitoring" {
  cluster_id    = "local"
  name          = "rancher-monitoring"
  namespace     = "cattle-monitoring-system"
  repo_name     = rancher2_catalog_v2.charts.name
  chart_name    = "rancher-monitoring"
  chart_version = "107.1.0+up69.8.2"
}

output "project_id" { value = rancher2_project.web.id }
