"""Tasks for the dashboard's workers, which import them from here."""

import os
import time

from htla.errors import InputError


def process_id(context):
    return os.getpid()


def endless(context, log):
    """Notes each start, and runs until it is interrupted or its log is deleted."""
    with log.open("a") as file:
        file.write("started\n")
    while log.exists():
        context.on_step()
        time.sleep(0.01)
    return "finished"


def refuse(context):
    raise InputError("The cause.")


def die(context, log, times):
    with log.open("a") as file:
        file.write("x")
    if len(log.read_text()) <= times:
        os._exit(1)
    return "survived"
