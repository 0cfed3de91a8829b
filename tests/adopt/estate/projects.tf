resource "rancher2_project" "web" {
  name        = "web"
  cluster_id  = "local"
  description = "The shop"
  labels      = { team = "web" }

  resource_quota {
    project_limit {
      limits_memory = "2Gi"
    }
    namespace_default_limit {
      limits_memory = "512Mi"
    }
  }
  container_resource_limit {
    limits_cpu = "500m"
  }
}

resource "rancher2_project" "awkward" {
  name       = "Ann's \"class\":: \\ été"
  cluster_id = "local"
}

resource "rancher2_namespace" "web" {
  name        = "web"
  project_id  = rancher2_project.web.id
  annotations = { "example.test/contact" = "web team" }

  resource_quota {
    limit {
      limits_memory = "1Gi"
    }
  }
  # Rancher copies the project's here, which Terraform would otherwise plan to remove.
  container_resource_limit {
    limits_cpu = "500m"
  }
}

resource "rancher2_namespace" "keyword" {
  name       = "import"
  project_id = rancher2_project.awkward.id
}

data "rancher2_project" "system" {
  cluster_id = "local"
  name       = "System"
}

resource "rancher2_namespace" "tools" {
  name       = "tools"
  project_id = data.rancher2_project.system.id
}

module "team" {
  source = "./modules/team"
  for_each = {
    "payments"           = { namespaces = ["payments", "payments-jobs"], group = "github_team://50" }
    "R&D \"Zürich\" lab" = { namespaces = ["research"], group = "github_team://51" }
  }

  name       = each.key
  cluster_id = rancher2_cluster_sync.edge.id
  namespaces = each.value.namespaces
  group      = each.value.group
}
