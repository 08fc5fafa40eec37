"""Shares connections and limits among the models of a run."""

from collections.abc import Mapping

from kibitz.providers.client import Client
from kibitz.providers.gate import Gate, Pause
from kibitz.providers.hosts import PROVIDERS, Address, environment, locate
from kibitz.providers.settings import ModelSettings
from kibitz.providers.transport import Transport


class Pool:
    def __init__(self, players: Mapping[str, ModelSettings], spare_keys: Mapping[str, str]) -> None:
        variables = environment() if players else {}
        addresses = {
            name: locate(
                player.provider,
                player.base_url,
                player.api_key_env,
                variables,
                spare_keys.get(name, ""),
            )
            for name, player in players.items()
        }
        self._transports: dict[tuple[str, Address], Transport] = {}
        self.by_player: dict[str, Client] = {}
        pauses = {address.url: Pause() for address in addresses.values()}
        gates: dict[tuple[str, str], Gate] = {}
        for name, player in players.items():
            address = addresses[name]
            route, model = (player.provider, address), (address.url, player.model)
            if route not in self._transports:
                self._transports[route] = Transport(*route)
            if model not in gates:
                peers = [p for n, p in players.items() if (addresses[n].url, p.model) == model]
                usual = PROVIDERS[player.provider].max_in_flight
                gates[model] = Gate(
                    pauses[address.url],
                    min((peer.rpm for peer in peers if peer.rpm), default=None),
                    min((p.max_in_flight for p in peers if p.max_in_flight), default=usual),
                )
            self.by_player[name] = Client(player, address, self._transports[route], gates[model])

    async def close(self) -> None:
        for transport in self._transports.values():
            await transport.close()
