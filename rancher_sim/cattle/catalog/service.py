"""`/v1-catalog`: a separate process behind Cattle, with conventions of its own."""

import json
from collections.abc import Callable

from rancher_sim.cattle.catalog.catalogs import Catalog, Catalogs
from rancher_sim.cattle.catalog.views import Views
from rancher_sim.web import Json, Request, Response, Router

_router: Router[Callable[..., Response]] = Router()


class _CatalogError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class CatalogCall:
    """One request, from the environment that Cattle found it to be scoped to."""

    def __init__(self, catalogs: Catalogs, request: Request, environment_id: str) -> None:
        self._catalogs, self._request, self._environment_id = catalogs, request, environment_id
        self._views = Views(f"{request.base_url}/v1-catalog", request.query.get("rancherVersion", ""))
        self._links = {"self": request.base_url + request.path}

    def answer(self) -> Response:
        if not self._catalogs.is_serving:
            return Response.text("The catalog service is not running.", 503)
        if not (route := _router.match(self._request)):
            return Response.text("404 page not found\n", 404)
        handler, captured = route
        try:
            return handler(self, **captured)
        except _CatalogError as error:
            status, message = str(error.status), str(error)
            body = {"actions": {}, "links": self._links, "message": message, "status": status, "type": "error"}
            return Response.text(json.dumps(body), error.status)

    @_router.route("GET", "/v1-catalog/templates")
    def list_templates(self) -> Response:
        templates = [
            self._views.template(catalog, template)
            for catalog in self._catalogs.seen_from(self._environment_id)
            for template in catalog.templates
        ]
        wanted = [each for each in templates if each["versionLinks"] and self._passes_filters(each)]
        return self._collection("template", wanted, {"refresh": "?action=refresh"})

    @_router.route("POST", "/v1-catalog/templates")
    def refresh(self) -> Response:
        if self._request.query.get("action") != "refresh":
            return Response.text("404 page not found\n", 404)
        if failed := self._catalogs.refresh(self._catalogs.seen_from(self._environment_id)):
            reasons = (f"Catalog refresh failed for {each.name} ({each.url}): Clone failed" for each in failed)
            raise _CatalogError(500, "; ".join(reasons))
        return Response(204)

    @_router.route("GET", "/v1-catalog/templates/{id}")
    @_router.route("GET", "/v1-catalog/templateversions/{id}")
    def get_template(self, id: str) -> Response:
        if not (found := self._catalogs.find_template(self._environment_id, id)):
            raise _CatalogError(404, "Template not found")
        catalog, template, selector = found
        if not selector:
            return Response.json(self._views.template(catalog, template))
        if not (revision := template.revision(selector)):
            raise _CatalogError(404, "Version not found")
        return Response.json(self._views.version(catalog, template, revision))

    @_router.route("GET", "/v1-catalog/catalogs")
    def list_catalogs(self) -> Response:
        catalogs = self._catalogs.seen_from(self._environment_id)
        return self._collection("catalog", [self._views.catalog(each) for each in catalogs], {})

    @_router.route("POST", "/v1-catalog/catalogs")
    def create_catalog(self) -> Response:
        values = self._catalog_values()
        for name in ("name", "url"):
            if name not in values:
                raise _CatalogError(400, f"Missing field '{name}'")
        self._refuse_taken(values["name"])
        catalog = Catalog(self._environment_id, **values)
        self._catalogs.all.append(catalog)
        return Response.json(self._views.catalog(catalog))

    @_router.route("GET", "/v1-catalog/catalogs/{name}")
    def get_catalog(self, name: str) -> Response:
        if not (catalog := self._catalogs.find(self._environment_id, name)):
            raise _CatalogError(404, "Catalog not found")
        return Response.json(self._views.catalog(catalog))

    @_router.route("PUT", "/v1-catalog/catalogs/{name}")
    def update_catalog(self, name: str) -> Response:
        values, catalog = self._catalog_values(), self._own_catalog(name)
        self._refuse_taken(values.get("name", ""), unless_by=catalog)
        if not catalog:
            raise _CatalogError(404, "Catalog not found")
        vars(catalog).update(values)
        return Response.json(self._views.catalog(catalog))

    @_router.route("DELETE", "/v1-catalog/catalogs/{name}")
    def delete_catalog(self, name: str) -> Response:
        if catalog := self._own_catalog(name):
            self._catalogs.all.remove(catalog)
        return Response(204)

    def _own_catalog(self, name: str) -> Catalog | None:
        own = (each for each in self._catalogs.all if each.environment_id == self._environment_id)
        return next((each for each in own if each.name == name), None)

    def _refuse_taken(self, name: str, unless_by: Catalog | None = None) -> None:
        if self._catalogs.find(self._environment_id, name) not in (None, unless_by):
            raise _CatalogError(422, f"Catalog name {name} already exists")

    def _catalog_values(self) -> Json:
        """An empty value counts as not sent, so an update cannot clear a field."""
        try:
            body = self._request.json()
        except ValueError as error:
            raise _CatalogError(400, str(error)) from error
        return {name: str(body[name]) for name in ("name", "url", "branch", "kind") if body.get(name)}

    def _passes_filters(self, template: Json) -> bool:
        categories = {category.lower() for category in template["categories"] or ()}
        tests: dict[str, Callable[[str], bool]] = {
            "catalogId": lambda value: value == template["catalogId"],
            "templateBase_eq": lambda value: value == template["templateBase"],
            "category": lambda value: value.lower() in categories,
            "category_ne": lambda value: value.lower() not in categories,
        }
        return all(tests[name](value) for name, value in self._request.query_pairs if value and name in tests)

    def _collection(self, resource_type: str, data: list[Json], actions: dict[str, str]) -> Response:
        body = {"type": "collection", "links": self._links, "actions": actions, "data": data}
        return Response.json({**body, "resourceType": resource_type} if data else body)
