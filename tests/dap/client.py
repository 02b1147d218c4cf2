"""A small client of the Debug Adapter Protocol, for `bide dap`."""
import json
import os
import select
import subprocess
from typing import Any

import harness

Message = dict[str, Any]


class Client:
    def __init__(self, **capabilities: object) -> None:
        self.process = subprocess.Popen([harness.BIDE, "dap"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        harness.started.append(self.process)
        self.unread = b""
        self.sequence = 0
        self.events: list[Message] = []
        self.outputs: list[Message] = []
        self.stop: Message = {}
        self.capabilities = self.ask("initialize", adapterID="bide", **capabilities)
        self.event("initialized")

    def write(self, data: bytes) -> None:
        assert self.process.stdin
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def write_framed(self, body: bytes) -> None:
        self.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def fill(self) -> None:
        assert self.process.stdout
        assert select.select([self.process.stdout], [], [], harness.PATIENCE)[0], "the adapter hangs"
        piece = os.read(self.process.stdout.fileno(), 1 << 20)
        assert piece, "the adapter has ended"
        self.unread += piece

    def read(self) -> Message:
        while b"\r\n\r\n" not in self.unread:
            self.fill()
        header, self.unread = self.unread.split(b"\r\n\r\n", 1)
        length = int(header.removeprefix(b"Content-Length: "))
        while len(self.unread) < length:
            self.fill()
        message: Message = json.loads(self.unread[:length])
        self.unread = self.unread[length:]
        if message.get("event") == "output":
            self.outputs.append(message["body"])
        elif message["type"] == "event":
            self.events.append(message)
        return message

    def response(self) -> Message:
        while (message := self.read())["type"] != "response":
            pass
        return message

    def request(self, command: str, **arguments: object) -> Message:
        self.sequence += 1
        request = {"seq": self.sequence, "type": "request", "command": command, "arguments": arguments}
        self.write_framed(json.dumps(request).encode())
        response = self.response()
        assert (response["request_seq"], response["command"]) == (self.sequence, command)
        return response

    def ask(self, command: str, **arguments: object) -> Any:
        response = self.request(command, **arguments)
        assert response["success"], response["message"]
        return response.get("body")

    def refusal(self, command: str, **arguments: object) -> str:
        response = self.request(command, **arguments)
        assert not response["success"], response
        return str(response["message"])

    def event(self, name: str) -> Any:
        """Takes the first of that name. A stop or an end that comes before it is a failure."""
        while True:
            for event in self.events:
                if event["event"] == name:
                    self.events.remove(event)
                    return event.get("body")
                assert event["event"] not in ("stopped", "exited"), (event, self.outputs)
            self.read()

    def output(self, category: str = "stdout") -> str:
        return "".join(each["output"] for each in self.outputs if each["category"] == category)

    def break_at(self, *wanted: int | Message, file: str = "main.bide") -> Any:
        breakpoints = [{"line": each} if isinstance(each, int) else each for each in wanted]
        return self.ask("setBreakpoints", source={"path": os.path.abspath(file)}, breakpoints=breakpoints)["breakpoints"]

    def launch(self, *breakpoints: int | Message, **arguments: object) -> "Client":
        arguments.setdefault("program", os.path.abspath("main.bide"))
        self.ask("launch", **arguments)
        self.break_at(*breakpoints)
        self.ask("configurationDone")
        return self

    def frames(self, thread: int | None = None, **arguments: object) -> Any:
        return self.ask("stackTrace", threadId=thread or self.stop["threadId"], **arguments)["stackFrames"]

    def stopped(self) -> tuple[str, int]:
        """Waits for a stop, and gives its reason and its line."""
        self.stop = self.event("stopped")
        return self.stop["reason"], self.frames(levels=1)[0]["line"]

    def go(self, command: str, thread: int | None = None) -> tuple[str, int]:
        self.ask(command, threadId=thread or self.stop["threadId"])
        return self.stopped()

    def walk(self, command: str, count: int) -> list[int]:
        return [self.go(command)[1] for _ in range(count)]

    def exit_code(self) -> int:
        code = self.event("exited")["exitCode"]
        self.event("terminated")
        return int(code)

    def finish(self) -> int:
        self.break_at()
        self.ask("continue", threadId=self.stop["threadId"])
        return self.exit_code()

    def evaluate(self, expression: str, context: str = "repl") -> Any:
        return self.ask("evaluate", expression=expression, context=context, frameId=self.frames(levels=1)[0]["id"])

    def value(self, expression: str, context: str = "repl") -> str:
        return str(self.evaluate(expression, context)["result"])

    def scope(self, name: str, thread: int | None = None) -> int:
        scopes = self.ask("scopes", frameId=self.frames(thread)[0]["id"])["scopes"]
        return int(next(each["variablesReference"] for each in scopes if each["name"] == name))

    def variables(self, reference: int, **arguments: object) -> dict[str, Message]:
        return {each["name"]: each for each in self.ask("variables", variablesReference=reference, **arguments)["variables"]}

    def values(self, reference: int, **arguments: object) -> dict[str, str]:
        return {name: each["value"] for name, each in self.variables(reference, **arguments).items()}

    def threads(self) -> dict[int, str]:
        return {each["id"]: each["name"] for each in self.ask("threads")["threads"]}


def debug(source: str, *breakpoints: int | Message, **arguments: object) -> Client:
    """Launches that source as main.bide."""
    harness.write("main.bide", source)
    return Client().launch(*breakpoints, **arguments)
