"""Pure decisions about a request. `judge.Judge` asks them in order."""
