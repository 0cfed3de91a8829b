resource "rancher2_cloud_credential" "aws" {
  name        = "aws"
  description = "The shop's account"
  amazonec2_credential_config {
    access_key     = "AKIASHOP"
    secret_key     = "aws-hunter2"
    default_region = "eu-west-1"
  }
}

resource "rancher2_cloud_credential" "azure" {
  name = "azure"
  azure_credential_config {
    client_id       = "shop"
    client_secret   = "azure-hunter2"
    subscription_id = "one"
    tenant_id       = "example"
  }
}

resource "rancher2_cloud_credential" "google" {
  name = "google"
  google_credential_config {
    auth_encoded_json = jsonencode({ type = "service_account", project_id = "shop", private_key = "google-hunter2" })
  }
}

resource "rancher2_cloud_credential" "digitalocean" {
  name = "digitalocean"
  digitalocean_credential_config {
    access_token = "digitalocean-hunter2"
  }
}

resource "rancher2_cloud_credential" "vsphere" {
  name = "vsphere"
  vsphere_credential_config {
    vcenter  = "vcenter.example.test"
    username = "rancher@vsphere.local"
    password = "vsphere-hunter2"
  }
}

resource "rancher2_cloud_credential" "snapshots" {
  name = "snapshots"
  s3_credential_config {
    access_key       = "AKIASNAPSHOTS"
    secret_key       = "s3-hunter2"
    default_bucket   = "snapshots"
    default_endpoint = "s3.example.test"
  }
}
