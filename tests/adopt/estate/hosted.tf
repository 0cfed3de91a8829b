resource "rancher2_cluster" "eks" {
  name = "eks"
  eks_config_v2 {
    cloud_credential_id = rancher2_cloud_credential.aws.id
    region              = "eu-west-1"
    kubernetes_version  = "1.33"
    public_access       = true
    logging_types       = ["audit"]
    node_groups {
      name          = "main"
      instance_type = "t3.large"
      desired_size  = 2
      max_size      = 4
      node_role     = "arn:aws:iam::123456789012:role/shop-nodes"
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
      count   = 2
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
      initial_node_count = 2
    }
  }
}
