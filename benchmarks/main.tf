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
variable "insecure" { type = bool }
variable "prefix" { type = string }
variable "charts" { type = string }
variable "chart" { type = string }
variable "chart_version" { type = string }

resource "rancher2_catalog_v2" "bench" {
  cluster_id = "local"
  name       = var.prefix
  url        = var.charts
}
