"""The queue, judgments, adjudication, history and links."""
