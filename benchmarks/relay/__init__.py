"""What it costs to relay a model's stream: sagewire beside other relays."""
