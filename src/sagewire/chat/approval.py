"""A tool call that runs only if the user allows it."""

from sagewire.chat.tools import Job, result_of
from sagewire.stream import PermissionAsk, ToolResultPart, to_json


class Approval:
    """The arguments stay here, so a client can only say yes or no to the ones that it was shown."""

    __slots__ = ("_decided", "_job")

    def __init__(self, job: Job) -> None:
        self._job = job
        self._decided = False

    @property
    def question(self) -> PermissionAsk:
        tool, arguments = self._job.tool, to_json(self._job.call.args, mended=True).decode()
        message = f"Allow {tool.spec.name} to run with {arguments}?"
        return PermissionAsk(tool.title, message, tool.spec.name)

    def decide(self, response: object) -> Job | ToolResultPart:
        """The job to run, or what to tell the model instead. Only the first response counts."""
        if self._decided:
            reason = "The user had already decided on this call, so it was not run now."
            return result_of(self._job.call, reason, failed=True)
        self._decided = True
        if response is True or response == "allow":
            return self._job
        return result_of(self._job.call, "The user did not allow this call.", failed=True)
