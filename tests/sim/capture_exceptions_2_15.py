"""Where the simulator knowingly departs from the captures of Rancher v2.15.0, and why."""

NOT_REPLAYED = {
    16: "Of `ext.cattle.io`, only the making of a token is simulated.",
    **dict.fromkeys((92, 93), "No node's agent is simulated; a test registers a node by steering."),
    119: "Cluster API's objects are not simulated.",
    138: "A crash of Rancher's validator on a GKE pool with no `config`.",
    149: "OIDC clients are simulated only as Kubernetes objects; `/v3` refused this one.",
}

# Each key is searched for in "<capture number> <path in the body>: <difference>".
KNOWN_DIFFERENCES = {
    r"^(029|139|143) \.status\.(type|prime): absent": "A status is shown as it is stored, without its schema's name.",
    r"^(03[013]|048) \.actions: absent": "No action on a project is simulated.",
    r"^046 \.(algorithm|certFingerprint|issuedAt|issuer|keySize|serialNumber|subjectAlt\w+|version): absent": (
        "Of what Rancher reads from a certificate for its UI, only the name and the expiry are simulated."
    ),
    r"^070 \.(clientAuthenticatedSearch|logoutAll\w+|status): absent": "Signing out of a provider is not simulated.",
    r"^(07[47]|08[458]|12\d|13\d) \.(applied\w+|agentFeatures|agentImageOverride|(desiredAgent|desiredAuth|auth)Image"
    r"|(aks|ali|eks|gke)Status|(linux|windows)WorkerCount|capabilities|clusterSecrets|caCert|info|istioEnabled"
    r"|nodeVersion|readyReconciling|serviceAccountTokenSecret|defaultClusterRoleForProjectMembers"
    r"|localClusterAuthEndpoint|version\.(emulation|minCompatibility)\w+): absent": (
        "Fields of a management cluster that are not simulated."
    ),
    r"^(12[2-4]|13[26]) \.fleetWorkspaceName: absent": "A new cluster gets its workspace along with its projects.",
    r"^080 \.metadata\.finalizers: absent": "A registration token goes at once.",
    r"^(12[1-4]|13[256]) \.(eks|aks|gke)Config\.\S+: absent": (
        "A hosted cluster shows the fields that it was sent, without Go's nulls and zeros for the others."
    ),
    r"^139 \.whitelistDomains: absent": "The built-in node drivers have only a name and a switch.",
}
