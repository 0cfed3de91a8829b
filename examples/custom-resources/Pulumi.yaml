name: custom-resources
runtime: python
description: A CRD and one of its objects in a single run, with a config map beside them.
