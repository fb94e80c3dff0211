"""Sources: where passages come from."""
