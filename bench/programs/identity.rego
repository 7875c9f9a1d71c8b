# Three of the checker's rules, for conftest.
package main

pod := input.spec.template.spec

token_volumes contains volume.name if {
	some volume in pod.volumes
	volume.projected.sources[_].serviceAccountToken
}

deny contains sprintf("%s: token-subpath", [input.metadata.name]) if {
	mount := pod.containers[_].volumeMounts[_]
	mount.name in token_volumes
	mount.subPath
}

deny contains sprintf("%s: static-token", [input.metadata.name]) if {
	input.kind == "Secret"
	input.type == "kubernetes.io/service-account-token"
}

warn contains sprintf("%s: token-automounted", [input.metadata.name]) if {
	pod.containers
	not pod.automountServiceAccountToken == false
}
