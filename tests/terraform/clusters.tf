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
variable "size" { default = 2 }
variable "generation" { default = 0 }
variable "snapshot" { default = "" }

provider "rancher2" {
  api_url   = var.url
  token_key = var.token
  ca_certs  = var.ca_certs
}

resource "rancher2_cloud_credential" "aws" {
  name = "aws"
  amazonec2_credential_config {
    access_key = "GIVEN"
    secret_key = "not-a-real-key"
  }
}

resource "rancher2_cloud_credential" "azure" {
  name = "azure"
  azure_credential_config {
    client_id       = "given"
    client_secret   = "not-a-real-key"
    subscription_id = "one"
  }
}

resource "rancher2_cloud_credential" "google" {
  name = "google"
  google_credential_config {
    auth_encoded_json = "{}"
  }
}

resource "rancher2_cluster" "eks" {
  name = "eks"
  eks_config_v2 {
    cloud_credential_id = rancher2_cloud_credential.aws.id
    region              = "eu-west-1"
    kubernetes_version  = "1.33"
    public_access       = true
    node_groups {
      name          = "main"
      instance_type = "t3.large"
      desired_size  = 2
      max_size      = var.size
    }
  }
}

resource "rancher2_cluster" "registered" {
  name = "registered"
  eks_config_v2 {
    cloud_credential_id = rancher2_cloud_credential.aws.id
    region              = "eu-west-1"
    imported            = true
  }
}

resource "rancher2_cluster" "aks" {
  name = "aks"
  aks_config_v2 {
    cloud_credential_id = rancher2_cloud_credential.azure.id
    resource_group      = "shop"
    resource_location   = "westeurope"
    dns_prefix          = "shop"
    kubernetes_version  = "1.33.2"
    network_plugin      = "kubenet"
    node_pools {
      name    = "main"
      count   = var.size
      vm_size = "Standard_D2d_v4"
    }
  }
}

resource "rancher2_cluster" "gke" {
  name = "gke"
  gke_config_v2 {
    name                     = "gke"
    google_credential_secret = rancher2_cloud_credential.google.id
    project_id               = "shop"
    zone                     = "europe-west1-b"
    kubernetes_version       = "1.33.2-gke.1"
    node_pools {
      name               = "main"
      version            = "1.33.2-gke.1"
      initial_node_count = var.size
    }
  }
}

resource "rancher2_machine_config_v2" "nodes" {
  generate_name = "nodes"
  amazonec2_config {
    ami            = "ami-1"
    region         = "eu-west-1"
    security_group = ["nodes"]
    subnet_id      = "subnet-1"
    vpc_id         = "vpc-1"
    zone           = "a"
  }
}

resource "rancher2_cluster_v2" "prod" {
  name               = "prod"
  kubernetes_version = "v1.33.4+rke2r1"

  rke_config {
    machine_pools {
      name                         = "main"
      cloud_credential_secret_name = rancher2_cloud_credential.aws.id
      control_plane_role           = true
      etcd_role                    = true
      worker_role                  = true
      machine_config {
        kind = rancher2_machine_config_v2.nodes.kind
        name = rancher2_machine_config_v2.nodes.name
      }
    }

    dynamic "etcd_snapshot_create" {
      for_each = range(var.generation)
      content { generation = var.generation }
    }
    dynamic "rotate_certificates" {
      for_each = range(var.generation)
      content { generation = var.generation }
    }
    dynamic "etcd_snapshot_restore" {
      for_each = compact([var.snapshot])
      content {
        generation         = 1
        name               = var.snapshot
        restore_rke_config = "none"
      }
    }
  }
}
