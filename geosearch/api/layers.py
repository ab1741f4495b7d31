import re

from fastapi import APIRouter, Response

from geosearch.api.context import App, Context
from geosearch.api.responses import download
from geosearch.errors import NotFound
from geosearch.search import engine, qgis
from geosearch.search.features import Feature

router = APIRouter(tags=["Search"])


def find_layer(app: Context, id: str) -> Feature:
    if found := app.database.call(engine.get_layers, [id]):
        return found[0]
    raise NotFound(f"no layer has the id {id!r}")


@router.get("/layers/{id}.qlr", response_class=Response, responses={200: {"content": {qgis.MEDIA_TYPE: {}}}})
def get_layer_file(app: App, id: str) -> Response:
    """Give a file that adds this layer to a QGIS project."""
    feature = find_layer(app, id)
    name = re.sub(r"\W+", "_", feature.properties.title).strip("_")[:60] or "layer"
    return download(qgis.layer_file(feature), qgis.MEDIA_TYPE, f"{name}.qlr")
