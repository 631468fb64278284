"""Talekeeper over HTTP: the proxy, REST and the pages, behind one set of access rules."""
