"""Makes PDFs to test with."""

from io import BytesIO

from PIL import Image
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))

_LATIN = ParagraphStyle("latin", fontName="Helvetica", fontSize=11, leading=14, spaceAfter=8)
_CHINESE = ParagraphStyle("han", fontName="STSong-Light", fontSize=14, leading=26, firstLineIndent=28, wordWrap="CJK")


def typeset(heading, *parts):
    """Each part is a paragraph, or a table's rows. The pages have running heads and numbers."""

    def decorate(canvas, document):
        canvas.setFont("Helvetica", 9)
        canvas.drawString(72, 810, "Office of Crops")
        canvas.drawString(290, 30, f"- {document.page} -")

    style = _LATIN if heading.isascii() else _CHINESE
    story = [Paragraph(heading, ParagraphStyle("heading", style, fontSize=20, leading=30))]
    for part in parts:
        is_prose = isinstance(part, str)
        story.append(
            Paragraph(part, style) if is_prose else Table(part, style=[("FONT", (0, 0), (-1, -1), style.fontName)])
        )
    file = BytesIO()
    SimpleDocTemplate(file).build(story, onFirstPage=decorate, onLaterPages=decorate)
    return file.getvalue()


def lines(*texts, password=None, pages=1, turned=False):
    file = BytesIO()
    canvas = Canvas(file, encrypt=None if password is None else StandardEncryption(password, "owner"))
    for _ in range(pages):
        if turned:
            canvas.translate(800, 0)
            canvas.rotate(90)
        for number, text in enumerate(texts):
            canvas.setFont("Helvetica" if text.isascii() else "STSong-Light", 11)
            canvas.drawString(72, 700 - 14 * number, text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def scanned():
    file = BytesIO()
    Image.new("L", (600, 800), 200).save(file, "PDF")
    return file.getvalue()
