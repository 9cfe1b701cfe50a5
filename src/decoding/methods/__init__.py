"""The named methods. Each stands on the contract in `controls/`, as a reader's would."""
