"""The code that Mafia and Werewolf share.

In both games the town executes a player each day, and a hidden team kills a player each night. This
package calls that hidden team "the pack".
"""
