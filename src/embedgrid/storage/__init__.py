"""The model format: components as JSON and arrays, their ids, and the migrations from earlier formats."""
