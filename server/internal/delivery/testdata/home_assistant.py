"""Runs Home Assistant's core with its MQTT integration, and prints each change of state as a line of JSON.

Usage: home_assistant.py CONFIG_DIR BROKER_PORT
"""

import asyncio
import json
import logging
import sys
from pathlib import Path

from homeassistant import bootstrap, config_entries, core, loader


def report(event):
    state = event.data["new_state"]
    change = {"entity": event.data["entity_id"], "state": "removed"}
    if state is not None:
        change.update(state=state.state, attributes=dict(state.attributes))
    print(json.dumps(change), flush=True)


async def main(config_dir, broker_port):
    Path(config_dir, "configuration.yaml").touch()
    hass = core.HomeAssistant(config_dir)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    # MQTT needs these only for its set-up dialogue, and the web server would listen on every address.
    for component in ("http", "file_upload"):
        hass.config.components.add(component)
    hass.bus.async_listen("state_changed", core.callback(report))
    await hass.async_start()

    flow = await hass.config_entries.flow.async_init("mqtt", context={"source": "user"})
    result = await hass.config_entries.flow.async_configure(
        flow["flow_id"], {"broker": "127.0.0.1", "port": broker_port}
    )
    if result["type"] != "create_entry":
        sys.exit(f"MQTT was not set up: {result}")
    await asyncio.Event().wait()


logging.basicConfig(level=logging.WARNING)
asyncio.run(main(sys.argv[1], int(sys.argv[2])))
