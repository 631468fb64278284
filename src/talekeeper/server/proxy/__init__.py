"""An OpenAI-compatible proxy that gives any chat front end a memory.

A front end sends its whole chat each time, with no ids, so the work is to see what changed:

    request → layout → lines → alignment, intent    pure: what a request is, and what it changes
    finding → stored → following                    its campaign, its branch, and the writes
    briefing → prompt                               what goes upstream
    exchange, relay                                 one request: memory's side, and the network's
"""
