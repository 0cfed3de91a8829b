resource "rancher2_user" "ann" {
  name     = "Ann"
  username = "ann"
  password = "ann-hunter2-long-enough"
}

resource "rancher2_user" "robot" {
  count    = 2
  name     = "Robot ${count.index}"
  username = "robot-${count.index}"
  password = "robot-${count.index}-hunter2-long-enough"
}

resource "rancher2_global_role" "auditor" {
  name                    = "Auditor"
  description             = "Reads settings, and every cluster's projects"
  inherited_cluster_roles = ["projects-view"]
  rules {
    api_groups = ["management.cattle.io"]
    resources  = ["settings", "features"]
    verbs      = ["get", "list", "watch"]
  }
}

resource "rancher2_role_template" "deployer" {
  name              = "Deployer"
  context           = "project"
  description       = "Rolls out workloads"
  role_template_ids = ["read-only"]
  rules {
    api_groups = ["apps"]
    resources  = ["deployments"]
    verbs      = ["get", "patch", "update"]
  }
}

resource "rancher2_role_template" "node_viewer" {
  name    = "Node viewer"
  context = "cluster"
  rules {
    api_groups = [""]
    resources  = ["nodes"]
    verbs      = ["get", "list"]
  }
}

resource "rancher2_global_role_binding" "ann" {
  name           = "ann-user"
  global_role_id = "user"
  user_id        = rancher2_user.ann.id
}

resource "rancher2_global_role_binding" "robot" {
  count          = 2
  global_role_id = "user-base"
  user_id        = rancher2_user.robot[count.index].id
}

resource "rancher2_global_role_binding" "auditors" {
  name               = "auditors"
  global_role_id     = rancher2_global_role.auditor.id
  group_principal_id = "github_org://7"
}

resource "rancher2_cluster_role_template_binding" "ann" {
  name             = "ann-member"
  cluster_id       = "local"
  role_template_id = "cluster-member"
  user_id          = rancher2_user.ann.id
}

resource "rancher2_cluster_role_template_binding" "on_call" {
  name               = "on-call"
  cluster_id         = rancher2_cluster.edge.id
  role_template_id   = rancher2_role_template.node_viewer.id
  group_principal_id = "github_team://43"
}

resource "rancher2_project_role_template_binding" "team" {
  name               = "team-member"
  project_id         = rancher2_project.web.id
  role_template_id   = "project-member"
  group_principal_id = "github_team://42"
}

resource "rancher2_project_role_template_binding" "deployer" {
  name             = "deployer"
  project_id       = rancher2_project.web.id
  role_template_id = rancher2_role_template.deployer.id
  user_id          = rancher2_user.robot[0].id
}

resource "rancher2_token" "ci" {
  description = "CI"
  ttl         = 2592000
}

resource "rancher2_custom_user_token" "robot" {
  username    = rancher2_user.robot[0].username
  password    = rancher2_user.robot[0].password
  description = "Deploys"
  ttl         = 2592000

  # A user with no global role cannot sign in.
  depends_on = [rancher2_global_role_binding.robot]
}
