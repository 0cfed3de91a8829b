# The workload, with a copy of team.tf.in for each project. program/__main__.py declares the same for Pulumi.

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
variable "password" { type = string }

provider "rancher2" {
  alias     = "bootstrap"
  api_url   = var.url
  ca_certs  = var.ca_certs
  bootstrap = true
}

resource "rancher2_bootstrap" "admin" {
  provider         = rancher2.bootstrap
  initial_password = var.initial_password
  password         = var.password
}

provider "rancher2" {
  api_url   = rancher2_bootstrap.admin.url
  token_key = rancher2_bootstrap.admin.token
  ca_certs  = var.ca_certs
}

resource "rancher2_catalog_v2" "bench" {
  cluster_id = "local"
  name       = "bench"
  url        = "https://charts.example.test"
}
