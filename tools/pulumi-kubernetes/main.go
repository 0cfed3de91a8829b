// Command pulumi-resource-kubernetes serves the real Kubernetes provider to the tests.
//
// The provider's own main package embeds two generated files that its Go module leaves out: the schema and the
// Terraform mapping. Both are for code generators, so running a program needs neither.
package main

import (
	"github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/provider"
	"github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/version"
)

func main() {
	empty := []byte("{}")
	provider.Serve("kubernetes", version.Version, empty, empty)
}
