"""Formats that hold one language a file, and name each text by a key.

A text is written in place of the old one, so that all else stays as typed. Libraries that load and
save a whole file lose too much: moz.l10n refuses Android's other resources, and pysubs2 drops a
WebVTT cue's name, position and voice.
"""
