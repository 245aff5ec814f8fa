"""The batches that each network is trained on."""
