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
variable "tls_certificate" { type = string }
variable "tls_key" { type = string }

provider "rancher2" {
  api_url   = var.url
  token_key = var.token
  ca_certs  = var.ca_certs
}

resource "terraform_data" "release" {
  input = "2027.1"
}
