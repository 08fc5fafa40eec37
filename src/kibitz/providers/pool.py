"""Shares connections and limits among the models of a run."""

from collections.abc import Mapping

from kibitz.core.errors import BadInput
from kibitz.providers.client import Client, Endpoint
from kibitz.providers.gate import LocalGate
from kibitz.providers.hosts import Address, environment, locate, with_headers
from kibitz.providers.settings import ModelSettings
from kibitz.providers.transport import Transport


class Pool:
    def __init__(self, players: Mapping[str, ModelSettings], spare_keys: Mapping[str, str]) -> None:
        variables, addresses = environment(), dict[str, Address]()
        for name, player in players.items():
            if player.constrained and player.quirks.schema == "none":
                raise BadInput(
                    f"{player.provider} takes no schema, so leave `constrained` out of {name}."
                )
            place = (player.model, player.base_url, player.api_key_env)
            address = locate(*place, variables, spare_keys.get(name, ""))
            addresses[name] = with_headers(address, player.headers, variables)
        self._transports: dict[tuple[str, Address], Transport] = {}
        self.by_player: dict[str, Client] = {}
        endpoints: dict[tuple[str, str], Endpoint] = {}
        for name, player in players.items():
            address = addresses[name]
            route, model = (player.provider, address), (address.url, player.model)
            if route not in self._transports:
                self._transports[route] = Transport(player.quirks, address, variables)
            if model not in endpoints:
                peers = [p for n, p in players.items() if (addresses[n].url, p.model) == model]
                usual = player.quirks.max_in_flight
                rpm = min((peer.rpm for peer in peers if peer.rpm), default=None)
                gate = LocalGate(
                    rpm,
                    min((p.max_in_flight for p in peers if p.max_in_flight), default=usual),
                )
                endpoints[model] = Endpoint(gate, is_paced=bool(rpm))
            self.by_player[name] = Client(
                player, address, self._transports[route], endpoints[model]
            )

    async def close(self) -> None:
        for transport in self._transports.values():
            await transport.close()
