"""Readers of vector files. Each turns a stream of bytes into blocks of rows, in bounded memory."""
