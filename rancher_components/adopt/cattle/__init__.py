"""Reading a Rancher 1.6: what the server as a whole has, and then each environment."""

from rancher_providers.cattle.objects import progress
from rancher_providers.cattle.scope import environments

from ..program import Heading
from ..reader import Location
from ..survey import Skip, Survey
from . import contents, server, stacks


def read(survey: Survey) -> None:
    found = sorted(environments(survey.server.api()), key=lambda each: (each["name"] or "", each["id"]))
    sites = {
        each["id"]: Location(each["id"], each["name"] or each["id"]) for each in found if each["state"] == "active"
    }
    survey.enter(Heading("What environments share"))
    server.CattleSettings(survey).read()
    for first in list(sites.values())[:1]:  # Only an environment can list them.
        stacks.GlobalCatalogs(survey, first).read()
    reader = server.Environments(survey)
    reader.note_namesakes(found)
    for number, live in enumerate(found, 1):
        name = live["name"] or live["id"]
        survey.enter(Heading(f"Environment {name}", ("environments", name)), f" ({number} of {len(found)})")
        with survey.considering("environment", f"{name} and all that is in it"):
            if not (site := sites.get(live["id"])):
                raise Skip(f"it is {progress(live)}")
            reader.consider(live)
            for each in (
                contents.Hosts,
                contents.EnvironmentRegistries,
                contents.EnvironmentCertificates,
                contents.EnvironmentSecrets,
                stacks.EnvironmentCatalogs,
            ):
                each(survey, site).read()
            stacks.Stacks(survey, site, reader.template_of(live)).read()
            contents.Volumes(survey, site).read()
