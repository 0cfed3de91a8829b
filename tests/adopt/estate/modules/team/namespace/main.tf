terraform {
  required_providers {
    rancher2 = { source = "registry.terraform.io/hashicorp/rancher2" }
  }
}

variable "name" { type = string }
variable "project_id" { type = string }

resource "rancher2_namespace" "this" {
  name       = var.name
  project_id = var.project_id
  labels     = { "example.test/managed" = "true" }

  # Kubernetes adds this.
  lifecycle {
    ignore_changes = [labels["kubernetes.io/metadata.name"]]
  }
}
