"""The dynamic resources behind `rancher_components`, which is the package that programs import."""
