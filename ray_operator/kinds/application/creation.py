"""For `render`."""

from ray_operator.kinds.application.api import Application

identity_of = Application.identity
