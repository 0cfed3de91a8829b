"""Catalogs, templates and template versions as the catalog service shows them."""

from collections.abc import Iterable
from dataclasses import dataclass

from rancher_sim.cattle.catalog.catalogs import Catalog
from rancher_sim.cattle.catalog.templates import Revision, Template
from rancher_sim.web import Json


@dataclass(frozen=True)
class Views:
    root: str
    rancher_version: str
    """Trims the links to versions, and nothing else."""

    def catalog(self, catalog: Catalog) -> Json:
        return {
            "id": catalog.name,
            "type": "catalog",
            "actions": {},
            "links": {"self": f"{self.root}/catalogs/{catalog.name}"},
            "environmentId": catalog.environment_id,
            "name": catalog.name,
            "url": catalog.url,
            "branch": catalog.branch,
            "commit": catalog.commit,
            "kind": catalog.kind,
        }

    def template(self, catalog: Catalog, template: Template) -> Json:
        id = template.id_in(catalog.name)
        return {
            "id": id,
            "type": "template",
            "actions": {},
            "links": {"self": f"{self.root}/templates/{id}", "icon": self._icon(catalog, id)},
            "catalogId": catalog.name,
            "environmentId": catalog.environment_id,
            "templateBase": template.base,
            "folderName": template.folder,
            "name": template.name,
            "description": f"A simulated {template.name} template.",
            "categories": list(template.categories) or None,
            "labels": dict(template.labels) or None,
            "defaultVersion": template.default.version,
            "defaultTemplateVersionId": f"{id}:{template.default.folder}",
            "versionLinks": self._version_links(id, template.revisions),
            "iconFilename": f"catalogIcon-{template.folder}.svg",
            **dict.fromkeys(("isSystem", "license", "maintainer", "path", "upgradeFrom"), ""),
        }

    def version(self, catalog: Catalog, template: Template, revision: Revision) -> Json:
        template_id = template.id_in(catalog.name)
        id = f"{template_id}:{revision.folder}"
        upgrades = [each for each in template.revisions if each.upgrades(revision)]
        return {
            "id": id,
            "type": "templateVersion",
            "actions": {},
            "links": {
                "self": f"{self.root}/templateversions/{id}",
                "template": f"{self.root}/templates/{template_id}",
                "icon": self._icon(catalog, template_id),
                **({"readme": f"{self.root}/templates/{id}?readme"} if revision.readme else {}),
            },
            "templateId": template_id,
            "version": revision.version,
            "minimumRancherVersion": revision.rancher_from,
            "maximumRancherVersion": revision.rancher_up_to,
            "upgradeFrom": revision.upgrade_from,
            "upgradeVersionLinks": self._version_links(template_id, upgrades),
            "files": revision.files,
            "questions": [question.to_json() for question in revision.questions] or None,
            "labels": {},
            "bindings": None,
        }

    def _icon(self, catalog: Catalog, template_id: str) -> str:
        return f"{self.root}/templates/{template_id}?image&projectId={catalog.environment_id}"

    def _version_links(self, template_id: str, revisions: Iterable[Revision]) -> dict[str, str]:
        return {
            revision.version: f"{self.root}/templates/{template_id}:{revision.folder}"
            for revision in revisions
            if revision.fits(self.rancher_version)
        }
