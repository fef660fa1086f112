"""What NetworkPolicies admit, by the rules that Kubernetes documents. No test cluster enforces them."""


def selects(selector, tags):
    def holds(term):
        found = term["key"] in tags and ("values" not in term or tags[term["key"]] in term["values"])
        return found == (term["operator"] in ("In", "Exists"))

    terms = selector.get("matchExpressions", ())
    return selector.get("matchLabels", {}).items() <= tags.items() and all(map(holds, terms))


def admits(policies, pod_labels, port, namespace_labels):
    """For a sender with no labels. `namespace_labels` is None if it is in the pod's own namespace."""

    def is_sender(peer):
        if "namespaceSelector" in peer:
            inside = namespace_labels is not None and selects(peer["namespaceSelector"], namespace_labels)
        else:
            inside = namespace_labels is None
        return inside and selects(peer.get("podSelector", {}), {})

    def allows(rule):
        ports = [each["port"] for each in rule.get("ports", ())]
        return (not ports or port in ports) and (not rule.get("from") or any(map(is_sender, rule["from"])))

    applying = [
        each
        for each in policies
        if selects(each["podSelector"], pod_labels) and "Ingress" in each.get("policyTypes", ["Ingress"])
    ]
    return not applying or any(allows(rule) for each in applying for rule in each.get("ingress", ()))
