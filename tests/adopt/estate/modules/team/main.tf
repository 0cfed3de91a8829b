terraform {
  required_providers {
    rancher2 = { source = "registry.terraform.io/hashicorp/rancher2" }
  }
}

variable "name" { type = string }
variable "cluster_id" { type = string }
variable "namespaces" { type = set(string) }
variable "group" { type = string }

resource "rancher2_project" "this" {
  name       = var.name
  cluster_id = var.cluster_id
}

resource "rancher2_project_role_template_binding" "owners" {
  name               = "owners"
  project_id         = rancher2_project.this.id
  role_template_id   = "project-owner"
  group_principal_id = var.group
}

module "namespace" {
  source   = "./namespace"
  for_each = var.namespaces

  name       = each.key
  project_id = rancher2_project.this.id
}
