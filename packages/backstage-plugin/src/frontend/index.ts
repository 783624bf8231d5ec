import { createPlugin, type BackstagePlugin } from '@backstage/core-plugin-api';
import { createFrontendPlugin, type FrontendPlugin } from '@backstage/frontend-plugin-api';
import { EntityCardBlueprint } from '@backstage/plugin-catalog-react/alpha';
import { createScaffolderFieldExtension } from '@backstage/plugin-scaffolder-react';
import { createFormField, FormFieldBlueprint } from '@backstage/plugin-scaffolder-react/alpha';
import { createElement, type ReactElement } from 'react';
import { SERVICE_ANNOTATION } from '../common/annotation.ts';
import { ServiceCard } from './card/service-card.tsx';
import { changeFieldOptions, serviceFieldOptions } from './fields/options.ts';

/** Whether the card has anything to show for this entity. */
export function isBerthService(entity: { metadata: { annotations?: Record<string, string> } }): boolean {
  return entity.metadata.annotations?.[SERVICE_ANNOTATION] !== undefined;
}

/** Shows the service that the entity's `berth/service` annotation names. */
export function EntityBerthCard(): ReactElement {
  return createElement(ServiceCard);
}

/** The plugin in the old frontend system. */
export const berthPlugin: BackstagePlugin = createPlugin({ id: 'berth' });

/** The field `BerthService`, to go inside `<ScaffolderFieldExtensions>`. */
export const BerthServiceFieldExtension: () => ReactElement | null = berthPlugin.provide(
  createScaffolderFieldExtension(serviceFieldOptions),
);

/** The field `BerthServiceChange`, to go inside `<ScaffolderFieldExtensions>`. */
export const BerthServiceChangeFieldExtension: () => ReactElement | null = berthPlugin.provide(
  createScaffolderFieldExtension(changeFieldOptions),
);

/** Both fields and the card, in the new frontend system. */
const berthFrontend: FrontendPlugin = createFrontendPlugin({
  pluginId: 'berth',
  extensions: [
    FormFieldBlueprint.make({ name: 'service', params: { field: async () => createFormField(serviceFieldOptions) } }),
    FormFieldBlueprint.make({ name: 'change', params: { field: async () => createFormField(changeFieldOptions) } }),
    EntityCardBlueprint.make({
      name: 'service',
      params: { type: 'content', filter: isBerthService, loader: async () => createElement(ServiceCard) },
    }),
  ],
});
export default berthFrontend;
