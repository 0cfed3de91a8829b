"""Where the simulator knowingly departs from the captures, which are of Rancher v2.4, and why."""

NOT_REPLAYED = {
    5: "The simulator has one port, and so no redirect from plain HTTP.",
    155: "A defect of v2.4.18 alone, in which every Steve collection is 404.",
}

NEEDS_PROJECT_ID = (64, 109, 111, 113)
"""Current releases refuse a project secret whose body lacks `projectId`, so the replay adds it."""

# Each key is searched for in "<capture number> <path in the body>: <difference>".
KNOWN_DIFFERENCES = {
    r"^15[24] body: dict, not str": "Bad credentials now get the same JSON error everywhere, not plain text.",
    r"^167 \.(state|transitioning):": "`local` no longer waits for `server-url`.",
    r"^(053|167) .*\.conditions\[\]\.lastUpdateTime: absent": "`local` is now born with a bare `Ready` condition.",
    r"^(053|08[01]|167) .*\.creatorId: NoneType": "`local` and its projects are now made with no creator.",
    r"^147 \.password: absent": "v2.4 returned the password's hash; hashes are now kept in Secrets.",
    r"^115 \.description: absent": "It was set between captures, by a write that was not recorded.",
    r"\.metadata\.selfLink: absent": "Kubernetes has dropped it.",
    r"\.(enableProjectMonitoring|enableClusterAlerting|enableClusterMonitoring|istioEnabled): absent": (
        "The first monitoring and alerting, which charts have replaced."
    ),
    r"\.\w*[pP]odSecurityPolicyTemplateId: absent": "Kubernetes has dropped pod security policies.",
    r"\.(clusterTemplateId|clusterTemplateRevisionId|answers|nodeVersion): absent": "RKE1 is not simulated.",
    r"^(05[346]|156|167) .*\.(applied\w+|agentFeatures|agentImageOverride|(desiredAgent|desiredAuth|auth)Image"
    r"|capabilities|componentStatuses|defaultClusterRoleForProjectMembers|localClusterAuthEndpoint): absent": (
        "Fields of a management cluster that are not simulated."
    ),
    r"^(055|06[289]|07\d|08[01]|09[56]|158) (\.data\[\])?\.actions: absent": "No action on a project is simulated.",
    r"^01[45] \.(collectionFilters|collectionActions|resourceActions): absent": (
        "Schemas list only methods, links and fields, which is what a client needs to find its way."
    ),
}
