resource "rancher2_setting" "this" {
  for_each = {
    "ui-pl"                                = "Example Shop"
    "kubeconfig-default-token-ttl-minutes" = "1440"
  }
  name  = each.key
  value = each.value
}

resource "rancher2_feature" "storage_drivers" {
  name  = "unsupported-storage-drivers"
  value = true
}

resource "rancher2_feature" "harvester" {
  name  = "harvester"
  value = false
}

resource "rancher2_auth_config_github" "sign_in" {
  client_id             = "shop-rancher"
  client_secret         = "github-hunter2"
  access_mode           = "restricted"
  allowed_principal_ids = ["github_team://42", "github_org://7"]
}

resource "rancher2_pod_security_admission_configuration_template" "baseline" {
  name        = "shop-baseline"
  description = "Baseline, with warnings for restricted"
  annotations = { "example.test/contact" = "security" }
  defaults {
    enforce         = "baseline"
    enforce_version = "latest"
    audit           = "restricted"
    audit_version   = "latest"
    warn            = "restricted"
    warn_version    = "latest"
  }
  exemptions {
    namespaces = ["kube-system", "cattle-system"]
  }
}

resource "rancher2_node_driver" "hetzner" {
  name              = "hetzner"
  description       = "Hetzner Cloud"
  active            = true
  builtin           = false
  url               = "https://drivers.example.test/docker-machine-driver-hetzner_5.0.2_linux_amd64.tar.gz"
  ui_url            = "https://drivers.example.test/hetzner/component.js"
  whitelist_domains = ["drivers.example.test"]
}

resource "rancher2_cluster_driver" "example" {
  name              = "example"
  active            = false
  builtin           = false
  url               = "https://drivers.example.test/kontainer-engine-driver-example-linux"
  checksum          = "2c26b46b68ffc68ff99b453c1d30413413422d706483bfa0f98a5e886266e7ae"
  whitelist_domains = ["drivers.example.test"]
}
