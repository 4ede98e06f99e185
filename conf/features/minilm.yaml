# A frozen sentence-transformers model. Needs the extra [transformers].
_target_: embedgrid.features.sentences.Transformer
source: sentence-transformers/all-MiniLM-L6-v2  # a hub id or a folder
