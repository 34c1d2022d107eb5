"""The lecture's smaller claims, each measured."""
