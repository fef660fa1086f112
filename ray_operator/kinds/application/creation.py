"""For `render`."""

from ray_operator.model.application import Application

identity_of = Application.identity
