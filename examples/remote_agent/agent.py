"""An agent that votes for whoever spoke last: `python agent.py PORT`."""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

heard: dict[str, dict[int, dict]] = {}  # By seat id and number, so a repeated request does no harm.


def decide(request: dict) -> str:
    events = heard.setdefault(request["seat_id"], {})
    events |= {event["number"]: event for event in request["events"]}
    options = request["decision"]["options"]
    if options is None:
        return "Whoever speaks last has had the longest to invent a story."
    speakers = [event["sender"] for event in events.values() if event["sender"] in options]
    return speakers[-1] if speakers else options[0]


class Agent(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"action": decide(request)}).encode())


server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Agent)
print(f"Listening on port {server.server_port}", flush=True)
server.serve_forever()
