"""Utility lists: HUI-Miner's, and HMiner's compact ones."""
