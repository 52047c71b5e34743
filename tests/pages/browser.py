"""A page, as a user reads and handles it."""
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

HEIGHT = 1000

# Raises the mouse's events for every term and drawing, and lists what is wrong with the page.
AUDIT = """
    const all = selector => [...document.querySelectorAll(selector)];
    const tipOf = (element, across = 0) => {
      const {left, top} = element.getBoundingClientRect();
      const place = {clientX: left + across, clientY: top + 40};
      element.dispatchEvent(new MouseEvent('mousemove', place));
      return tip.textContent;
    };
    for (const select of all('select').reverse()) {
      for (const option of [...select.options].reverse()) {
        option.selected = true;
        select.dispatchEvent(new Event('change'));
      }
    }
    all('tr.opens:not([aria-expanded]), summary').forEach(row => row.click());
    const isBlank = canvas =>
        !canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
    const text = [document.body.innerText, ...all('.drawing').map(canvas => tipOf(canvas, 300)),
                  ...written.map(label => label.text)].join(' ');
    const checks = {
      'a canvas is blank': all('canvas').some(isBlank),
      'a name became markup': document.getElementById('markup'),
      'a figure is not a number': /NaN|undefined|Infinity|\\[object/.test(text),
      'it loads another file': document.querySelector('[src], link[href]'),
      'it is wider than the window': document.documentElement.scrollWidth > innerWidth,
    };
    const undefinedTerms = all('.term').filter(term => !tipOf(term) || term.tabIndex !== 0);
    return [...Object.keys(checks).filter(fault => checks[fault]), ...faults,
            ...new Set(undefinedTerms.map(term => `no definition: ${term.textContent}`))];
"""


def number(text):
    return int(text.replace(",", ""))


class Page:
    def __init__(self, driver, path, width=1280, scheme="light"):
        self.driver = driver
        size = {"width": width, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": False}
        driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        driver.get(path.as_uri())

    def script(self, code, *arguments):
        return self.driver.execute_script(code, *arguments)

    def all(self, selector, within=None):
        return (within or self.driver).find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector, within=None):
        """The first match, scrolled into view."""
        element = self.all(selector, within)[0]
        self.script("arguments[0].scrollIntoView({block: 'center'})", element)
        return element

    def section(self, title):
        return self.driver.find_element(By.XPATH, f'//section[h2="{title}"]')

    def titles(self):
        return [heading.text for heading in self.all("h2")]

    def cards(self):
        """Each card's value and detail, by its name."""
        lines = (card.text.split("\n") for card in self.all(".card"))
        return {name: " | ".join(rest) for name, *rest in lines}

    def findings(self, title):
        cells = [cell.text for cell in self.all(".findings > *", self.section(title))]
        return dict(zip(cells[::2], cells[1::2]))

    def rows(self, title, selector="tbody tr"):
        """The texts of the cells of a section's rows."""
        return self.script("""return [...arguments[0].querySelectorAll(arguments[1])].map(
            row => [...row.cells].map(cell => cell.textContent))""", self.section(title), selector)

    def term(self, label):
        term = self.driver.find_element(By.XPATH, f'//*[@class="term" and .="{label}"]')
        self.script("arguments[0].scrollIntoView({block: 'center'})", term)
        return term

    def tip(self):
        return self.all("#tip")[0].text

    def choose(self, label, option):
        Select(self.one(f'select[aria-label="{label}"]')).select_by_visible_text(option)

    def actions(self):
        return ActionChains(self.driver, duration=0)

    def canvas(self, name):
        return self.one(f'canvas[aria-label="{name}"]')

    def chart(self, name, expression):
        """The value of an expression in `plot`, which is that Chart.js chart."""
        return self.script(f"const plot = Chart.getChart(arguments[0]); return {expression}",
                           self.canvas(name))

    def ticks(self, name, axis):
        return self.chart(name, f"plot.scales.{axis}.ticks.map(tick => tick.label)")

    def point_at(self, name, x, y):
        """Actions that start by moving the mouse to a place within a canvas."""
        box = self.script("return arguments[0].getBoundingClientRect()", self.canvas(name))
        actions = self.actions()
        actions.w3c_actions.pointer_action.move_to_location(box["left"] + x, box["top"] + y)
        return actions

    def written_on(self, name):
        """The labels that a canvas has drawn since the page opened."""
        return [label for label in self.script("return written") if label["canvas"] == name]

    def audit(self):
        """Uses every control, and lists the faults."""
        return self.script(AUDIT)
