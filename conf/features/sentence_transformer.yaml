# An encoder run by sentence-transformers, for a model that minilm.yaml's class refuses. Needs the extra [transformers].
_target_: embedgrid.features.sentences.Transformer
source: sentence-transformers/all-MiniLM-L6-v2  # a hub id or a folder
