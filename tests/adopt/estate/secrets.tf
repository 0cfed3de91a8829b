resource "rancher2_secret" "shared" {
  name        = "shared"
  description = "For every namespace of the shop"
  project_id  = rancher2_project.web.id
  data        = { api-key = base64encode("shared-hunter2") }
}

resource "rancher2_secret" "database" {
  name         = "database"
  project_id   = rancher2_project.web.id
  namespace_id = rancher2_namespace.web.id
  data         = { username = base64encode("shop"), password = base64encode("database-hunter2") }
}

resource "rancher2_certificate" "wildcard" {
  name       = "wildcard"
  project_id = rancher2_project.web.id
  certs      = base64encode(var.tls_certificate)
  key        = base64encode(var.tls_key)
}

resource "rancher2_certificate" "shop" {
  name         = "shop"
  project_id   = rancher2_project.web.id
  namespace_id = rancher2_namespace.web.id
  certs        = base64encode(var.tls_certificate)
  key          = base64encode(var.tls_key)
}

resource "rancher2_registry" "images" {
  name       = "images"
  project_id = rancher2_project.web.id
  registries {
    address  = "registry.example.test"
    username = "puller"
    password = "registry-hunter2"
  }
}

resource "rancher2_registry" "vendor" {
  name         = "vendor"
  project_id   = rancher2_project.web.id
  namespace_id = rancher2_namespace.web.id
  registries {
    address  = "vendor.example.test:5000"
    username = "shop"
    password = "vendor-hunter2"
  }
}
