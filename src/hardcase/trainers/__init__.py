"""Rewards for a trainer: `Reward` for any training loop, and an adapter for each trainer that calls a function."""

from hardcase.reward.score import Score
from hardcase.trainers.reward import Reward

__all__ = ["Reward", "Score"]
