"""A study on its way to the queue and, if it ends in advice, to that. All of it blocks."""

from contextlib import ExitStack
from dataclasses import dataclass, field

from workbench.client import Client, advice
from workbench.experiment.planning import PlannedStudy
from workbench.experiment.study import Study
from workbench.isolated import Progress
from workbench.runner.placement import Placement
from workbench.studies.definition import Advice


@dataclass
class Submission:
    client: Client
    study: Study
    placement: Placement
    terms: Advice | None
    notes: list[str] = field(default_factory=list)
    """What was changed to suit the data, or to keep the time."""
    _budget: ExitStack = field(default_factory=ExitStack)

    def submit(self, progress: Progress) -> PlannedStudy:
        client, study, terms = self.client, self.study, self.terms
        if terms:
            study, self.notes = advice.candidates(client, study, terms, progress)
        planned = client.plan(study, progress)
        progress("Queueing", 0, 0)
        if terms:
            timed = advice.queued(client, planned, terms, self.placement, terms.seconds)
            self._budget.enter_context(timed)
        else:
            client.settle(client.submit(planned, self.placement))
        return planned

    def advise(self, planned: PlannedStudy, terms: Advice) -> list[str]:
        """Wait for the runs, and return the advice in paragraphs."""
        client = self.client
        with self._budget:
            *_, runs = client.watch(planned.run_ids)
        choices = advice.choose(client, planned, terms)
        if tested := advice.queue_final_test(client, planned, choices, self.placement):
            list(client.watch(tested.run_ids))
        said = []
        for choice in choices:
            *verdict, command = advice.sentences(client, choice, tested)
            said += [f"{choice.group.dataset}: {' '.join(verdict)}", command]
        if late := advice.out_of_time(planned, runs):
            said.append(late)
        return [*(said or ["No candidate finished. Queue (2) says why."]), *self.notes]
